"""What any long-running process needs: health, metrics, logs and signals."""
