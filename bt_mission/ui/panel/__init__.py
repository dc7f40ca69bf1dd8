"""The Qt panel: an rqt plugin, `bt-mission gui`, and `bt-mission replay --gui`."""
