package text

import (
	"slices"
	"strings"
)

// keySeparator stands between the hints of a line such as "y yes · n no".
const keySeparator = " · "

// CutKeys shortens a line of key hints by whole hints. The last, which is the way out, stays.
func CutKeys(keys string, width int) string {
	hints := strings.Split(keys, keySeparator)
	for len(hints) > 1 && Width(keys) > width {
		hints = slices.Delete(hints, len(hints)-2, len(hints)-1)
		keys = strings.Join(hints, keySeparator)
	}
	return Cut(keys, width)
}

// WrapKeys puts key hints on as many rows as they need, and breaks none.
func WrapKeys(hints []string, width int) []string { return WrapItems(hints, keySeparator, width) }

// WrapItems joins items on as many rows as they need, and breaks none.
func WrapItems(items []string, separator string, width int) (rows []string) {
	for _, item := range items {
		if last := len(rows) - 1; last >= 0 && Width(rows[last]+separator+item) <= width {
			rows[last] += separator + item
		} else {
			rows = append(rows, item)
		}
	}
	return rows
}
