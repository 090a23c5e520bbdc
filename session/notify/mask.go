package notify

import (
	"regexp"
	"strings"
	"sync"
)

const (
	masked = "[masked]"
	// minSecret is the length under which a variable's value is too common to hide.
	minSecret = 8

	secretWords = `(?:api[_-]?key|access[_-]?key|private[_-]?key|token|secret|passw(?:or)?d|passphrase|credentials?|authorization)`
)

// secrets are patterns whose first group is kept, and the rest masked. They
// also match a secret that evidence has cut short.
var secrets = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, pattern := range []string{
		`(?i)(\b(?:bearer|basic) )[\w.~+/=-]{8,}`,
		`(?i)(` + secretWords + `\w*["']?\s*[=:]\s*["']?)[^\s"'` + "`" + `&,;]+`,
		`(?i)(--?[\w-]*` + secretWords + ` +)[^\s"'` + "`" + `-]\S*`,
		`(://[^\s/:@]*:)[^\s/@]+`,
		`(\s(?:-u|--user) +[^\s:]+:)\S+`,
		`()\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza|A[KS]IA|eyJ)[\w.*-]{6,}`,
		`()-----BEGIN [A-Z ]*PRIVATE KEY-----.*`,
		`()\b(?:[A-Za-z]+\d|\d+[A-Za-z])[A-Za-z0-9+_=]{28,}`,
	} {
		patterns = append(patterns, regexp.MustCompile(pattern))
	}
	return patterns
})

// maskSecrets hides what looks like a secret, and the value of each variable in env
// whose name suggests one.
func maskSecrets(text string, env []string) string {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		for _, word := range []string{"KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "DSN"} {
			if len(value) >= minSecret && strings.Contains(name, word) {
				text = strings.ReplaceAll(text, value, masked)
			}
		}
	}
	for _, pattern := range secrets() {
		text = pattern.ReplaceAllString(text, "${1}"+masked)
	}
	return text
}
