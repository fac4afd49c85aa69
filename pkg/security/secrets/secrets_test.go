package secrets

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// generateToken returns a seeded random string, so that the source contains nothing that a scanner reports.
func generateToken(random *rand.Rand, alphabet string, length int) string {
	token := make([]byte, length)
	for i := range token {
		token[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(token)
}

func buildJWT(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(claims)) + "." + encode([]byte("a synthetic signature"))
}

func TestFindReturnsExactlyTheValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	token := func(length int) string { return generateToken(random, alphanumeric, length) }
	hex := func(length int) string { return generateToken(random, "0123456789abcdef", length) }
	for _, c := range []struct{ format, value string }{
		{`init("%s")`, "hb_live_" + hex(32)},
		{`new Stripe('%s')`, "sk_live_" + token(24)},
		{`setApiKey("%s");`, "SG." + token(22) + "." + token(43)},
		{"x = `%s`", "shpat_" + hex(32)},
		{`createClient(url, "%s")`, buildJWT(`{"role":"service_role"}`)},
		{`new GoogleGenAI("%s")`, "AIza" + token(35)},
		{`{"ADMIN_PASSWORD":"%s"}`, "Zr7madeUp91xQ"},
		{`"const dbPass = \"%s\";"`, "tr0ub4dor&3"},
		{"const sessionSecret: string =\r\n  '%s'", hex(32)},
		{`process.env.JWT_SECRET || "%s"`, token(32)},
		{`'api_key' => '%s',`, hex(40)},
		{"\ufeffSESSION_SECRET=%s # rotated\r\n", token(24)},
		{"db:\n  password: %s\n", "k2J9!x7Qp0"},
		{"aws_secret_access_key = %s", token(40)},
		{`Authorization: "Bearer %s"`, token(30)},
		{"postgres://%sdb.shop.invalid/shop", "shop:lilacotter@"},
		{"é\n%s\n", "-----BEGIN RSA PRIVATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\n\r\n" + token(64) + "\r\n-----END RSA PRIVATE KEY-----"},
	} {
		text := fmt.Sprintf(c.format, c.value)
		if actual := Replace(text, Find(text), "%s"); actual != c.format {
			t.Errorf("expected %q, got %q", c.format, actual)
		}
	}
}

func TestFindIgnoresPlaceholdersAndPublicKeys(t *testing.T) {
	token := generateToken(rand.New(rand.NewPCG(1, 1)), alphanumeric, 35)
	for _, text := range []string{
		"hb_live_your_key_here", "sk_test_xxxxxxxxxxxxxxxxxxxxxxxx", `pem.replace("-----BEGIN PRIVATE KEY-----", "")`,
		`apiKey: "pk_live_` + token + `"`, `PUBLIC_API_KEY="` + token + `"`, `apiKey: "AIza` + token + `", authDomain: "shop.firebaseapp.com"`,
		`token: "` + buildJWT(`{"role":"anon"}`) + `"`, `integrity="sha384-` + token + `"`, `cacheKey: "` + token + `"`,
		strings.Repeat(`"forgotPassword": "30c1d8d3e9128893",`, 6),
		strings.Repeat(token, 3) + "/BSA" + token + "+", `algolia: { apiKey: "` + token[:32] + `", indexName: "docs" }`,
		"postgres://postgres:postgres@localhost:5432/shop", "redis://user:${REDIS_PASSWORD}@cache.shop.invalid", "https://user:password@shop.invalid",
		`{"password":"Mot de passe","forgotPassword":"auth.forgot"}`, `password: "Password123!"`, "password: hashedPassword2\n", `bypass = "route2cache"`,
		"const apiKey = process.env.S3_R2_API_KEY\n",
		`token: "color-background-primary-500"`, "token: ${{ secrets.GITHUB_TOKEN }}", "Bearer YOUR_ACCESS_TOKEN_HERE", `password = "/^(?=.*[0-9]).{8,}$/"`,
	} {
		if matches := Find(text); len(matches) > 0 {
			t.Errorf("%q: got %+v", text, matches)
		}
	}
}

// The word and placeholder filters must reject almost no random value.
func TestRandomSecretsAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const sampleCount = 2000
	for _, format := range []string{`clientSecret: "%s"`, "glsa_%s_0a1b2c3d", "sk_live_%s"} {
		missCount := 0
		for range sampleCount {
			if len(Find(fmt.Sprintf(format, generateToken(random, alphanumeric, 32)))) == 0 {
				missCount++
			}
		}
		if missCount > sampleCount/100 {
			t.Errorf("%s: %d of %d values were missed", format, missCount, sampleCount)
		}
	}
}

func TestProviderRulesCompile(t *testing.T) {
	rules := loadProviderRules().rules
	for _, r := range rules {
		if r.compile(); len(r.keywords) == 0 {
			t.Errorf("%s has no keyword", r.kind)
		}
	}
	if len(rules) < 200 {
		t.Errorf("only %d rules were loaded", len(rules))
	}
}

func FuzzMatchesAreOrderedAndDisjoint(f *testing.F) {
	f.Add("password='a1b2c3d4e5' hb_live_0123456789abcdef \xff://a:b1234567@c.d\nkey")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, match := range FindAll(text) {
			if match.Start < end || match.End <= match.Start || match.End > len(text) {
				t.Fatalf("%+v follows offset %d", match, end)
			}
			end = match.End
		}
	})
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("const token = await fetch('https://shop.invalid/api', { key: item.id, password });\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
