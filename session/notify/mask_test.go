package notify

import (
	"strings"
	"testing"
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
