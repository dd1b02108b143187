# Windows.
