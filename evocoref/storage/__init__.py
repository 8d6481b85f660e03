"""What the program keeps on disk: atomic files, the cache, the data folder and downloads."""
