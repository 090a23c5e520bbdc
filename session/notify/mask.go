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

	// secretWords say that a value is a secret, wherever in its name they are.
	secretWords = `(?:api[_-]?key|access[_-]?key|private[_-]?key|token|secret|passw(?:or)?d|passphrase|credentials?|authorization)`
	// secretEndings say so only as the last word of a name, as in DB_PASS but not in "bypass".
	secretEndings = `(?:pass|pwd|pw|key|auth|pat|pin|dsn|cookie|session|sig|signature|salt|jwt)`
	secretName    = `(?:` + secretWords + `[\w-]*|[_.-]` + secretEndings + `|[?&]` + secretEndings + `)`

	// quoted and bare make up a value. One that evidence has cut short has no closing quote.
	quoted = `"[^"]*"?|'[^']*'?`
	bare   = `[^\s"'` + "`" + `]+`
	value  = `(?:` + quoted + `|` + bare + `)+`
	// sameCommand passes over a command's other arguments.
	sameCommand = `\b[^|;&]*?\s`
)

// secrets are patterns whose groups are kept, and what is between or after them masked.
var secrets = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, pattern := range []string{
		`()-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*)`,

		// Headers.
		`(?i)(authorization["']?\s*[=:]\s*["']?[a-z][\w-]{2,15} +)` + bare,
		`(?i)(\b(?:bearer|basic) )[\w.~+/=-]{8,}`,
		`(?i)(\bcookie: *)[^"'` + "`" + `]+`,

		// Values after a name: assigned, in JSON or a query, or as the next argument.
		`(?i)((?:` + secretName + `|"` + secretEndings + `")["']?\s*[=:]\s*")[^"]+`,
		`(?i)(` + secretName + `["']?\s*[=:]\s*')[^']+`,
		`(?i)(` + secretName + `["']?\s*[=:]\s*)` + bare,
		`(?i)((?:^|[\s;])(?:pass|pwd|pw|key|auth|sshpass)=|\bpass:)(?:` + quoted + `|[^\s"'/` + "`" + `][^\s"'` + "`" + `]*)`,
		`(?i)((?:[_-]` + secretWords + `|\b(?:api|access|private)[_-]key|\s--?(?:[\w-]*[_-])?` + secretEndings + `|\b_?authtoken|requirepass) +)(?:` + quoted + `|[^\s"'` + "`" + `-][^\s` + "`" + `]*)`,
		`(?i)(\b(?:set|add|put|config)` + sameCommand + `\S*(?:` + secretWords + `|[_.]key) +)` + value,
		`(?i)(\b(?:identified by|password) +)(?:` + quoted + `)`,

		// Programs that take a password under a letter, or on their input.
		`(\b(?:mysql\w*|mariadb[\w-]*|7za?|rar|unrar)` + sameCommand + `-p)` + value,
		`(\b(?:login|sshpass|mongo\w*|htpasswd|security)` + sameCommand + `-[pw] *)` + value,
		`(\b(?:redis|valkey)-cli` + sameCommand + `-a +)` + value,
		`(\b(?:sqlcmd|zip|unzip|mosquitto_\w+|ipmitool)` + sameCommand + `-P *)` + value, //nolint:misspell // a program's name
		`(\bldap\w+` + sameCommand + `-w *)` + value,
		`(\bsecret set` + sameCommand + `(?:-b|--body)[ =]*)` + value,
		`(\b(?:echo|printf) +)[^|;&]+(\s\|[^|;&]*(?:-stdin|--with-token|sudo -S|passwd))`,

		// A user and a password.
		`(://[^\s/:@]*:)\S*(@)`,
		`(://[^\s/:@]*:)[^\s/@\d][^\s/@]*`,
		`(https?://)[\w-]{16,}(@)`,
		`(\s(?:-[uU]|--(?:proxy-)?user)[ =]*["']?[^\s:]+:)` + bare,

		// What looks like a secret by itself.
		`(hooks\.slack\.com/\w+/|/api/webhooks/|api\.telegram\.org/bot)` + bare,
		`()\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|rt|dt)-|xox[a-z]-|xapp-|npm_|pypi-|hf_|dckr_pat_|do[opr]_v1_|shp(?:at|ss)_|hv[sb]\.|SG\.|ya29\.|AGE-SECRET-KEY-|AIza|A[KS]IA|eyJ)[\w.*-]{6,}`,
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
		name, secret, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		for _, word := range []string{"KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "DSN"} {
			if len(secret) >= minSecret && strings.Contains(name, word) {
				text = strings.ReplaceAll(text, secret, masked)
			}
		}
	}
	for _, pattern := range secrets() {
		text = pattern.ReplaceAllString(text, "${1}"+masked+"${2}")
	}
	return text
}
