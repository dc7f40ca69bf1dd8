# The CMakeLists.txt of each generated package. PACKAGE and USES come from the command line.
cmake_minimum_required(VERSION 3.21)
project(${PACKAGE} C CXX)

foreach(dependency ament_cmake rosidl_default_generators ${USES})
  find_package(${dependency} REQUIRED)
endforeach()

# Python needs only the C type supports, and the C++ ones take a third of the time.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")

file(GLOB declarations RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${declarations} DEPENDENCIES ${USES})

# The wheels name include folders of the machine that built them, which CMake refuses.
get_directory_property(imported IMPORTED_TARGETS)
foreach(target ${imported})
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(FILTER folders EXCLUDE REGEX "^/opt/python/cp3")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
  endif()
endforeach()

ament_package()
