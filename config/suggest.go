package config

import "tiller/config/plain"

// Suggest is [plain.Suggest].
func Suggest(word string, known []string, advice string) string {
	return plain.Suggest(word, known, advice)
}
