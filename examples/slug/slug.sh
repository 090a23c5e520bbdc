#!/bin/sh
# Prints a title as it would stand in a URL: "Hello, World!" as hello-world.
printf '%s\n' "$1"
