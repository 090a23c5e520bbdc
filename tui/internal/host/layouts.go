package host

import (
	"slices"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// The keys of a US keyboard, row by row, without and with Shift.
const (
	usKeys    = "`qwertyuiop[]asdfghjkl;'zxcvbnm,./"
	usShifted = `~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?`
)

// layouts has what the usual layout of each script types on usKeys, with a space where that is not a letter of its own.
// The first that has a letter decides, so a layout that differs from an earlier one in a few letters lists only those.
var layouts = []string{
	"ёйцукенгшщзхъфывапролджэячсмитьбю ", // Russian
	"            ї і        є          ", // Ukrainian
	"         ў                        ", // Belarusian
	"  ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ   ", // Greek
	"   קראטוןםפ  שדגכעיחלךף זסבהנמצתץ ", // Hebrew
	"ذضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظ", // Arabic
	"            چ  ی      کگ          ", // Persian
	" ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ   ", // Korean
}

// usKey returns the key of a US keyboard that stands where one of another script does. Many terminals do not tell.
func usKey(k tea.KeyPressMsg) (code rune, ok bool) {
	if k.Code <= unicode.MaxASCII || k.Code > unicode.MaxRune {
		return 0, false
	}
	if k.BaseCode > ' ' && k.BaseCode < unicode.MaxASCII {
		return k.BaseCode, true
	}
	for _, layout := range layouts {
		if i := slices.Index([]rune(layout), unicode.ToLower(k.Code)); i >= 0 {
			return rune(usKeys[i]), true
		}
	}
	return 0, false
}

// Latin returns a key as a US layout would have sent it, for where it is a command and not text.
func Latin(k tea.KeyPressMsg) tea.KeyPressMsg {
	code, ok := usKey(k)
	if !ok {
		return k
	}
	latin := tea.KeyPressMsg{Code: code, Mod: k.Mod, IsRepeat: k.IsRepeat}
	if k.Text == "" {
		return latin
	}
	latin.Text = string(code)
	shifted := k.Mod&tea.ModShift != 0 || unicode.IsUpper([]rune(k.Text)[0])
	if i := slices.Index([]rune(usKeys), code); shifted && i >= 0 {
		latin.Text = usShifted[i : i+1]
	}
	return latin
}

// LatinChord is Latin for a key with Ctrl, which is never text.
func LatinChord(k tea.KeyPressMsg) tea.KeyPressMsg {
	if k.Mod&tea.ModCtrl == 0 {
		return k
	}
	return Latin(k)
}
