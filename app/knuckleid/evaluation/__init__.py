"""Error rates on a folder of images, and the paper's experiment, through the service's own code."""
