"""The command line. A command imports what is heavy when it runs, so that --help is quick."""
