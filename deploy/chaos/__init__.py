"""Fault drills on local servers: the traffic, the faults, and the one checker of what must survive them."""
