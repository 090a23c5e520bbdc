package kind

// These have no profile, and so are known by their command's name alone.
func init() {
	register(Kind{Name: "aider", oneShot: &oneShot{before: []string{"--message"}}})
	register(Kind{Name: "amp"})
	register(Kind{Name: "crush"})
	register(Kind{Name: "cursor-agent", alias: "cursor", oneShot: &oneShot{before: []string{"-p"}}})
	register(Kind{Name: "droid", oneShot: &oneShot{before: []string{"exec"}}})
	register(Kind{Name: "goose", oneShot: &oneShot{before: []string{"run", "--text"}}})
}
