"""The experiment of Jayapriya and Umamaheswari (2022), with the controls that it lacks."""
