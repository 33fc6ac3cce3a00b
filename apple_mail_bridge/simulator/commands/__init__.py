"""The events that change something. Loaded only by a script that sends one."""
