"""What runs the worker: local servers, the demo, fault drills, and files for real deployments."""
