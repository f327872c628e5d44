worker: fner-worker run
tracker: fner-worker track
