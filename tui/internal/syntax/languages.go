package syntax

// A string that is not closed on its line is none, unless it is of a kind that spans lines.
const (
	slashes   = `//.*`
	slashStar = `/\*[\s\S]*?(?:\*/|\z)`
	hash      = `(?<![^\s;])#.*`
	dashes    = `--.*`
	markup    = `<!--[\s\S]*?(?:-->|\z)`

	double    = `"(?:\\.|[^"\\\n])*"`
	single    = `'(?:\\.|[^'\\\n])*'`
	character = `'(?:\\[^'\n]*|\\'|[^'\\\n])'`
	backticks = "`[^`]*`"
	triple    = `"""[\s\S]*?"""|'''[\s\S]*?'''`

	flow = "if else for while do switch case default break continue return true false "
)

var likeC = []string{slashes, slashStar}

var languages = []*Language{
	{
		names: "go golang", comments: likeC, strings: []string{double, character, backticks},
		keywords: "if else for switch case default break continue return true false chan const defer fallthrough func go goto import interface iota map nil package range select struct type var",
	},
	{
		names: "python py pyi bzl", comments: []string{`#.*`}, strings: []string{triple, double, single},
		keywords: "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield",
	},
	{
		names: "javascript typescript js jsx mjs cjs ts tsx mts cts", comments: likeC, strings: []string{double, single, backticks},
		keywords: flow + "as async await catch class const delete enum export extends finally from function implements import in instanceof interface let new null of static super this throw try type typeof undefined var void yield",
	},
	{
		names: "rust rs", comments: likeC, strings: []string{double, character},
		keywords: "as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self Self static struct super trait true type unsafe use where while",
	},
	{
		names: "c h c++ cc cpp cxx hh hpp", comments: likeC, strings: []string{double, character},
		keywords: flow + "#define #else #endif #if #ifdef #ifndef #include auto bool catch char class const constexpr delete double enum extern float goto inline int long namespace new nullptr private protected public short sizeof static struct template this throw try typedef typename union unsigned using virtual void",
	},
	{
		names: "java csharp cs dart groovy gradle", comments: likeC, strings: []string{triple, double, single},
		keywords: flow + "abstract async await bool boolean catch class const double enum extends final finally float foreach implements import in int interface long namespace new null override package private protected public readonly record static struct super this throw throws try using var void",
	},
	{
		names: "kotlin kt kts swift scala", comments: likeC, strings: []string{triple, double, character},
		keywords: flow + "as catch class def enum extension fun func guard import in init interface is let match nil null object override package private protocol public self struct super this throw throws trait try val var when",
	},
	{
		names: "ruby rb rake gemfile rakefile", comments: []string{hash}, strings: []string{double, single},
		keywords: "and begin break case class def do else elsif end ensure false for if in module next nil not or require rescue return self super then true unless until when while yield",
	},
	{
		names: "php", comments: []string{slashes, slashStar, hash}, strings: []string{double, single},
		keywords: flow + "as catch class const echo elseif extends fn foreach function implements interface namespace new null private protected public static throw try use",
	},
	{
		names: "shell sh bash zsh makefile mk", comments: []string{hash}, strings: []string{double, `'[^'\n]*'`},
		keywords: "case do done elif else esac exit export fi for function if in local return then until while",
	},
	{
		names: "dockerfile containerfile", comments: []string{hash}, strings: []string{double, single},
		keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM LABEL RUN USER VOLUME WORKDIR",
	},
	{
		names: "lua", comments: []string{dashes}, strings: []string{double, single},
		keywords: "and break do else elseif end false for function if in local nil not or repeat return then true until while",
	},
	{
		names: "sql", comments: []string{dashes, slashStar}, strings: []string{`'[^'\n]*'`}, anyCase: true,
		keywords: "add alter and as by column create default delete drop from group having in index insert into is join key left limit not null on or order primary references select set table union unique update values where with",
	},
	{names: "json jsonc", comments: likeC, strings: []string{double}, keywords: "true false null"},
	{names: "yaml yml toml ini tf hcl", comments: []string{hash}, strings: []string{triple, double, `(?<!\w)` + single}, keywords: "true false null"},
	{names: "css scss less", comments: []string{slashStar}, strings: []string{double, single}, keywords: "@import @keyframes @media !important"},
	{names: "html htm xml svg vue svelte", comments: []string{markup}, strings: []string{`(?<==)` + double}},
}
