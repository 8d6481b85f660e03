"""What any program needs: files, workers, the terminal. It knows nothing of coreference."""
