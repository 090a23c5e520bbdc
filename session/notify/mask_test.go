package notify

import (
	"fmt"
	"strings"
	"testing"

	"tiller/session/wire"
)

func TestSecretsAreMaskedAndTheRestIsKept(t *testing.T) {
	env := []string{"DB_PASSWORD=plain-looking", "HOME=/home/someone", "A_KEY=1"}
	// Built from pieces, so that no scanner takes this file for a leak.
	for text, want := range map[string]string{
		"401 for sk-" + "ant-api03-abcdef…":           "401 for [masked]…",
		"curl -H 'Authorization: Bearer abcdefgh1' x": "curl -H 'Authorization: [masked] [masked]' x",
		"postgres://app:hunter2@db/shop refused":      "postgres://app:[masked]@db/shop refused",
		`API_KEY="abc" deploy --token xyz -v`:         `API_KEY="[masked]" deploy --token [masked] -v`,
		"login with plain-looking failed":             "login with [masked] failed",
		"id " + strings.Repeat("a1", 20):              "id [masked]",
		"`go test ./cart` in /home/someone failed 1 of 6 times: TestTotalIncludesShippingAndDiscounts": "",
	} {
		if want == "" {
			want = text
		}
		if got := maskSecrets(text, env); got != want {
			t.Errorf("%q is masked as %q, want %q", text, got, want)
		}
	}
}

func TestTheUsualWaysOfPassingASecretAreMasked(t *testing.T) {
	for _, form := range []string{
		`curl -H "Authorization: token %s" x`, "curl -H 'X-Api-Key: %s' x", "curl -H 'Cookie: a=1; sid=%s' x", "curl -u me:%s x", "curl --user='me:%s' x",
		"curl 'https://x/?a=1&key=%s'", `curl -d '{"password": "two words %s"}'`, `curl -d '{"key":"%s"}'`, "curl https://hooks.slack.com/services/T0/B0/%s",
		"DB_PASS=%s ./run", "STRIPE_KEY=%s ./run", "MYSQL_PWD='a b %s' mysql", "export PASS=%s", "PASSWORD=a&b,%s x", `DB_PASS="cut %s`,
		"mysql -u root -p%s db", "mysqldump -p'%s' db", "docker login -u me -p %s", "sshpass -p %s ssh x", "redis-cli -h x -a %s", "unzip -P %s a.zip",
		"aws configure set aws_secret_access_key a/%s/b", "npm config set //x/:_authToken %s", "gh secret set X --body %s", "git config github.token %s",
		"echo %s | docker login --password-stdin", "openssl enc -pass pass:%s", "tool --db-pass %s", "tool --password '%s'", "tool --key=%s",
		"psql postgres://me:p@ss/%s@db/x", "psql postgres://me:%s", "alter user me with password '%s'", "Server=x;Pwd=%s;",
	} {
		if got := maskSecrets(fmt.Sprintf(form, "hunter2"), nil); strings.Contains(got, "hunter2") {
			t.Errorf("%q is masked as %q", form, got)
		}
	}
	for _, plain := range []string{
		"mkdir -p build/out", "ssh -p 2222 box", "docker run -p 8080:80 app", "PASS: TestKey", "the token has expired", "PWD=/src make", "curl http://localhost:8080/a",
	} {
		if got := maskSecrets(plain, nil); got != plain {
			t.Errorf("%q is masked as %q", plain, got)
		}
	}
}

func TestAnOutlineHasNoWordOfTheAgentsButAnInstalledProgram(t *testing.T) {
	for command, want := range map[string]string{
		"sh -c hunter2": "`sh …`", "$ A=hunter2 /bin/sh x": "`sh …`", "hunter2 sh": "", "A='hunter2 sh x' y": "", "": "",
	} {
		note, _ := describe(&wire.Agent{Dialog: &wire.Dialog{Question: "Use hunter2?", Subject: &command}})
		if got := note.outlined().Evidence; got != want {
			t.Errorf("%q is outlined as %q", command, got)
		}
	}
}
