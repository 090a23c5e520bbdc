package doctor

import (
	"os"
	"os/exec"
	"strings"

	"tiller/config"
	"tiller/session/tuning"
)

// Settings examines the settings and the rule files. It also returns the
// settings for other checks to go by, which are the defaults if the file is bad.
func Settings() (*config.Settings, []Check) {
	file := Found(OK, "settings", "%s", config.SettingsFile())
	settings, err := config.Load()
	if err != nil {
		settings = config.Defaults()
		file = Found(Failure, "settings", "%v", err).FixBy("correct the file, or move it away; `tiller config --defaults` prints a good one")
	} else if _, err := os.Stat(config.SettingsFile()); err != nil {
		file.Detail = "the defaults, as there is no " + config.SettingsFile()
	}
	checks := []Check{file, rules()}
	for _, command := range []struct {
		setting string
		argv    []string
	}{{"copy_command", settings.CopyCommand}, {"notify.command", settings.Notify.Command}} {
		if len(command.argv) == 0 {
			continue
		}
		if _, err := exec.LookPath(command.argv[0]); err != nil {
			checks = append(checks, Found(Warning, command.setting, "%v", err).FixBy("install it, or correct `%s` in the settings", command.setting))
		}
	}
	return settings, checks
}

func rules() Check {
	const name = "rules"
	// The server passes over a folder that it cannot list, without a word.
	if _, err := os.ReadDir(config.RulesDir()); err != nil && !os.IsNotExist(err) {
		return Found(Warning, name, "none of yours are used: %v", err).FixBy("make it a folder that you can read")
	}
	loaded, err := tuning.LoadRules()
	if err != nil {
		return Found(Failure, name, "%v", err).FixBy("correct the file, or move it out of %s", config.RulesDir())
	}
	return Found(OK, name, "profiles %s", strings.Join(loaded.Profiles(), ", "))
}
