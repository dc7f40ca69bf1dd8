<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="bt_mission_simulation" is_default_profile="true">
      <rtps>
        <builtin>
          <discovery_config>
            <!-- Another machine may name this one as its peer. -->
            <ignoreParticipantFlags>FILTER_DIFFERENT_HOST</ignoreParticipantFlags>
          </discovery_config>
        </builtin>
        <!-- This file replaces ros/transport/udp_profile.xml, so it repeats that file's settings. -->
        <defaultUnicastLocatorList>
          <locator>
            <udpv4/>
          </locator>
        </defaultUnicastLocatorList>
        <propertiesPolicy>
          <properties>
            <property>
              <name>fastdds.type_propagation</name>
              <value>registration_only</value>
            </property>
          </properties>
        </propertiesPolicy>
      </rtps>
    </participant>
  </profiles>
</dds>
