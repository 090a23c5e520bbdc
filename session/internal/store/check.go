package store

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"tiller/session/wire"
)

// A value may be a password. Its check is slow to try guesses against, and so
// short that it cannot confirm one, yet another value passes only once in 4 billion.
const (
	checkRounds = 4096
	checkBytes  = 4
)

// Check tells whether a variable has the value that it had, without holding that value.
type Check string

// CheckOf returns the check of one of an agent's variables.
func CheckOf(agentID, name, value string) Check {
	key, _ := pbkdf2.Key(sha256.New, value, []byte(agentID+name), checkRounds, checkBytes) // it refuses only a key of no length
	return Check(hex.EncodeToString(key))
}

// ChecksOf returns the check of each NAME=value. The last of a name counts.
func ChecksOf(agentID string, env []wire.Bytes) map[string]Check {
	checks := map[string]Check{}
	for _, entry := range env {
		name, value, _ := strings.Cut(string(entry), "=")
		checks[name] = CheckOf(agentID, name, value)
	}
	return checks
}
