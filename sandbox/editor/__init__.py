"""The editor: playing a world, and tuning it with Dear ImGui."""
