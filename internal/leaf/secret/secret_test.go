package secret

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
	base62 = upper + "abcdefghijklmnopqrstuvwxyz" + digits
)

var slot = regexp.MustCompile(`«(\w)(\d*)»`)

// fill makes a fixture up, so that no file holds what a host's push protection would stop.
// «a20» is 20 random letters and digits; u is upper case, h hex, d digits, b base64, w URL-safe,
// x the letter x. «p» is a person's password, and «n» is nothing.
func fill(random *rand.Rand, template string) string {
	alphabets := map[string]string{"a": base62, "u": upper + "234567", "h": digits + "abcdef", "d": digits, "b": base62 + "+/", "w": base62 + "-_", "x": "x"}
	return slot.ReplaceAllStringFunc(template, func(found string) string {
		parts := slot.FindStringSubmatch(found)
		if parts[1] == "p" {
			return "Wint3r" + "green!"
		}
		length, _ := strconv.Atoi(parts[2])
		made, alphabet := make([]byte, length), alphabets[parts[1]]
		for i := range made {
			made[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(made)
	})
}

var tokens = []string{
	"ghp_«a36»", "github_pat_«a22»_«a59»", "glpat-«w20»", "gldt-«w20»", "AKIA«u16»", "sk-ant-api03-«w93»AA", "sk-proj-«w120»", "sk-or-v1-«h64»",
	"gsk_«a52»", "xai-«a80»", "r8_«a37»", "hf_«a34»", "pplx-«a48»", "AIza«w35»", "GOCSPX-«w28»", "sk_live_«a24»", "sk_test_«a24»", "whsec_«a32»",
	"SG.«w22».«w43»", "npm_«a36»", "pypi-AgEI«n»cHlwaS5vcmc«w70»", "dop_v1_«h64»", "shpat_«h32»", "lin_api_«a40»", "ntn_«d11»«a35»", "sbp_«h40»",
	"dapi«h32»", "dp.pt.«a43»", "hvs.«w95»", "SK«h32»", "xoxb-«d12»-«d13»-«a24»", "«d10»:AA«w33»", "dckr_pat_«w27»", "«w6».«w6»:«w43»",
	"eyJ«a33».eyJ«a60».«w43»", "https://hooks.slack.com/services/T«u8»/B«u10»/«a24»", "https://discord.com/api/webhooks/«d18»/«w68»",
	"-----BEGIN OPENSSH «n»PRIVATE KEY-----\n«b70»\n«b70»",
}

var surroundings = []string{
	"@", "use @, then retry", "(@)", "`@`", `{"log":"first\n@\nlast"}`, "https://host/?next=a%3D@%26b", "\x1b[32m@\x1b[0m", `\u001b[1;31m@\u001b[0m`, `a\u003d@`, "鍵は@です",
}

var secrets = []string{
	"postgres://app:«p»@db.internal:5432/app", "mongodb+srv://app:«a12»@cluster0.mongodb.net/x", "redis://:«a20»@cache:6379", "mysql://root:sword«n»fish@10.0.0.4/app",
	"amqps://app:p@ss«d4»@mq.example.com", "https://ana:«p»@host/repo.git", `postgres:\/\/app:«p»@host\/db`, "postgres://app:«a32»@localhost/app", "postgres://app:«p»@localhost.evil.org/app",
	"app:«p»@tcp(db.internal:3306)/app", "curl -u ana:«p» https://api.host/v1", "jdbc:mysql://host/db?user=app&password=«p»&ssl=true", "Server=db;User Id=sa;Pwd=«p»;",
	"DB_PASSWORD=«p»", "export DB_PASSWORD=sword«n»fish", "PGPASSWORD='«p»' psql", "DB_PASS=«p»", "db:\n  password: hunter«d2»", `{"password": "«p»"}`, `{\"password\":\"«p»\"}`,
	`dbPassword := "«p»"`, "mysql --password=«p»", "the staging password: «p»", "**Password:** «p»", "JWT_SECRET=«p»", "POSTGRES_PASSWORD: «p»",
	"AWS_SECRET_ACCESS_KEY=«b40»", "aws_secret_access_key = «b40»", "ABLY_KEY=«w6».«w6»:«w22»", "collab config ably_key «w6».«w6»:«w43»", "COLLAB_NTFY=https://:tk_«a29»@ntfy.host",
	"MISTRAL_API_KEY=«a32»", "DD_API_KEY: «h32»", `apiKey: "«a32»"`, "client_secret=«w40»", "SECRET_KEY_BASE=«h64»", "AccountKey=«b86»==", "//registry/:_authToken=«a36»",
	"here is the token: «a32»", "heroku api key = «h8»-«h4»-«h4»-«h4»-«h12»", "X-Api-Key: «h32»", "Authorization: Bearer «a40»", `curl -H "authorization: bearer «h32»"`,
	"Authorization: Basic «a30»==", "https://b.s3.amazonaws.com/f?X-Amz-Signature=«h64»", "ghp_«x36» and then ghp_«a36»",
}

var harmless = []string{
	"ghp_«x36»", "AKIA«n»IOSFODNN7EXAMPLE", "AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/«n»bPxRfiCYEXAMPLEKEY", "sk-ant-api03-«x93»AA", "sk_live_«x24»", "glpat-«x20»",
	"sk-admin-dashboard-user-permissions-refactor", "feature/sk-proj-«d4»-oauth2-login-and-session-cleanup", "glpat-rotation-reminder-for-ci", "task-«h40»", "TASK«h32»",
	"OPENAI_API_KEY=sk-proj-your-key-goes-here-and-is-very-long", "API_KEY=<your key>", "API_KEY=your_api_key_here", "TOKEN=${{ secrets.GITHUB_TOKEN }}", "ABLY_KEY=APP.KEY:SECRET",
	"DB_PASSWORD=", "DB_PASSWORD=\nDB_HOST=db1.internal", "DB_PASSWORD=changeme", "DB_PASSWORD=$DB_PASSWORD", "DB_PASSWORD=${PW:-x}", "DB_PASSWORD=********", "DB_PASSWORD=…", "DB_PASSWORD=%PW%",
	"POSTGRES_PASSWORD=postgres", "JWT_SECRET=dev-secret-change-me", "DB_PASSWORD=$(cat /run/pw)", "DB_PASSWORD_FILE=/run/secrets/db1", "PWD=/home/ana/src2", "set DB_PASSWORD= in .env",
	"postgres://postgres:postgres@localhost:5432/app", "postgres://app:devpw123@127.0.0.1/app", "redis://:hunter2@[::1]:6379", "amqp://guest:guest@rabbitmq", "postgres://user:password@host/db",
	"postgres://app:${DB_PASSWORD}@db/app", "postgres://app:<password>@db/app", "postgres://%s:%s@%s/db", "https://USER:PASSWORD@HOST", "https://:TOKEN@HOST", "root:root@tcp(localhost)/app",
	"http://localhost:3000/@ana", "https://host:8443/users?mail=a@b.org", "ssh://git@host:2222/repo", "git@github.com:team/repo.git", "curl -u ana:$TOKEN https://host", "curl -u admin:abc123 http://localhost:9200", "docker run -u 1000:2000 app",
	"Authorization: Bearer <token>", "Authorization: Bearer $ACCESS_TOKEN", "Bearer YOUR_ACCESS_TOKEN_HERE", "use bearer authentication/authorization", "Authorization: requireAdminMiddleware", "Bearer eyJhbGciOiJIUzI1NiIs...",
	"Reset password: T12 is blocked", "Forgot password: PROJ-1234", "Fix password: «h7»", "password: required", "password: argon2id", "password: varchar(255)", "password: z.string().min(8)", "password: min 8 characters",
	"password = request.form['password']", "connect(password=db_password)", "const password = process.env.DB_PASSWORD!", `password: "Password is required"`, "if password == other1234", "Reset password: https://host/reset/2",
	"--- PASS: TestLogin2 (0.01s)", "token = getAccessTokenForUser", "token: refreshTokenRepositoryV2", "max_tokens=4096", "Refresh the token: «h40»", "next_page_token=«a32»", "NEXT_PUBLIC_MAPS_KEY=«a32»",
	"cache key: «h64»", "CACHE_KEY=«h40»", "idempotency_key=«h8»-«h4»-«h4»-«h4»-«h12»", "key: «h32»", "SSH_KEY=~/.ssh/id_ed25519", "secret: my-app-tls-cert-2024", "private_key: /etc/ssl/k8s/v1/i18n.pem",
	"commit «h40»", "sourcegraph shows «h40»", "datadog fix: «h40»", "sentry event: «h64»", "heroku app: «h8»-«h4»-«h4»-«h4»-«h12»", "discord client id: «d18»", "netlify branch: feature-the-new-landing-page-with-pricing",
	"app@sha256:«h64»", "h1:«b43»=", `"integrity": "sha512-«b86»=="`, "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5«b48» ana@laptop", "https://docs.google.com/document/d/«w44»/edit", "pk_live_«a24»", "Q-7k2m9xab",
	"rotate the PRIVATE KEY", "it starts with -----BEGIN RSA «n»PRIVATE KEY----- as usual, see «h40»", "-----BEGIN «n»PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----", "100% done, 50%25 left in C:\\new\\tasks",
}

// Each fixture is made up many times over, since a rule may hold for most random values only.
func TestFind(t *testing.T) {
	all := secrets
	for _, token := range tokens {
		for _, around := range surroundings {
			all = append(all, strings.Replace(around, "@", token, 1))
		}
	}
	for want, templates := range map[bool][]string{true: all, false: harmless} {
		for _, template := range templates {
			random := rand.New(rand.NewPCG(1, 2))
			for range 20 {
				text := fill(random, template)
				if finding, found := Find(text); found != want {
					t.Errorf("%q: found %t %s", text, found, finding.Name)
					break
				}
			}
		}
	}
}

func TestAFindingKnowsItsLine(t *testing.T) {
	text := fill(rand.New(rand.NewPCG(1, 2)), "one\\n%0A\ntwo\nx%3Dsk_live_«a24»\nfour")
	if finding, _ := Find(text); finding.Line != 3 {
		t.Errorf("got %+v", finding)
	}
}

func TestEveryPatternCompiles(t *testing.T) {
	for _, r := range append(ownRules, gitleaksRules...) {
		if _, err := regexp.Compile(r.pattern); err != nil || len(r.keywords) == 0 {
			t.Errorf("%s: %v, with keywords %q", r.name, err, r.keywords)
		}
	}
}

func TestProseCompilesNoPattern(t *testing.T) {
	compiled.Clear()
	Find("The task is done: they moved the API key check to internal/auth/middleware.go. Ask Ben about the Slack token.")
	compiled.Range(func(r, _ any) bool {
		t.Errorf("compiled %v", r)
		return true
	})
}

func FuzzFind(f *testing.F) {
	for _, template := range append(secrets, harmless...) {
		f.Add(fill(rand.New(rand.NewPCG(1, 2)), template))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if finding, found := Find(text); found && (finding.Line < 1 || finding.Line > 1+strings.Count(text, "\n")) {
			t.Errorf("got %+v", finding)
		}
	})
}
