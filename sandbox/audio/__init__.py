"""Sound: made by code, and placed by where events happen. It needs no audio device."""
