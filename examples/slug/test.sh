#!/bin/sh
status=0
expect() {
	got=$(sh ./slug.sh "$1")
	[ "$got" = "$2" ] || { echo "FAIL: '$1' gave '$got', not '$2'"; status=1; }
}
expect 'Hello' hello
expect 'two  words' two-words
expect 'Hello, World!' hello-world
[ $status = 0 ] && echo 'all tests pass'
exit $status
