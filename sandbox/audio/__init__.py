"""Synthesized sounds, positioned where their events happen. It needs no audio device."""
