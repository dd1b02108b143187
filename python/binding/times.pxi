# Times.
