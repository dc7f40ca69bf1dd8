<library path=".">
  <class name="Mission" type="bt_mission.ui.panel.plugin.MissionPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Watch and control bt_mission's behavior-tree missions.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
        <icon type="theme">folder</icon>
        <statustip>Plugins related to robot tools.</statustip>
      </group>
      <label>Mission</label>
      <icon type="theme">media-playback-start</icon>
      <statustip>Watch and control behavior-tree missions.</statustip>
    </qtgui>
  </class>
</library>
