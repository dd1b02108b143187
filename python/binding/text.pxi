# Strings.
