# The CMakeLists.txt of each generated package. PACKAGE and USES come from the command line.
cmake_minimum_required(VERSION 3.21)
project(${PACKAGE} C CXX)

foreach(dependency ament_cmake rosidl_default_generators ${USES})
  find_package(${dependency} REQUIRED)
endforeach()

# Python needs only the C type supports, and the C++ ones take a third of the time.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")

# Of the three extension modules that rosidl would make, Python imports one.
macro(rosidl_generator_py_get_typesupports result)
  set(${result} rosidl_typesupport_c)
endmacro()

file(GLOB declarations RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${declarations} DEPENDENCIES ${USES})

# Reading the headers takes longer than compiling a type, so each library is one source file.
foreach(library generator_c generator_py typesupport_c typesupport_fastrtps_c
    typesupport_introspection_c)
  set_target_properties(${PROJECT_NAME}__rosidl_${library}
    PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
# The descriptions define the same static names.
get_target_property(descriptions ${PROJECT_NAME}__rosidl_generator_c SOURCES)
list(FILTER descriptions INCLUDE REGEX "__description.c$")
set_source_files_properties(${descriptions} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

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
