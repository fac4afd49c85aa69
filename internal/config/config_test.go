package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func loadVariables(variables map[string]string) config.Environment {
	return config.Load(func(name string) string { return variables[name] })
}

func TestFlagsOverrideVariables(t *testing.T) {
	t.Parallel()
	env := loadVariables(map[string]string{"HB_WIZARD_LOCAL_API_KEY": " hb_test_variable\n", "HB_INGESTION_URL": "https://variable.invalid/"})
	if settings, _, err := env.Resolve(config.Flags{}); err != nil || settings.Key != "hb_test_variable" || settings.URL != "https://variable.invalid" {
		t.Errorf("got %+v, %v", settings, err)
	}
	keyFile := fixture.Project{}.With("key", "\ufeffhb_test_file\r\n").WriteTempDir(t) + "/key"
	if settings, _, err := env.Resolve(config.Flags{APIKeyFile: keyFile, IngestionURL: "https://flag.invalid"}); err != nil || settings.Key != "hb_test_file" || settings.URL != "https://flag.invalid" {
		t.Errorf("got %+v, %v", settings, err)
	}
}

func TestLocalGeneratesAPlaceholderKey(t *testing.T) {
	t.Parallel()
	settings, _, err := loadVariables(nil).Resolve(config.Flags{Local: true})
	if err != nil || !settings.IsPlaceholderKey || !strings.HasPrefix(settings.Key, "hb_dev_local") || settings.URL != "http://localhost:8000" {
		t.Errorf("got %+v, %v", settings, err)
	}
}

func TestInvalidFlagsAreNamed(t *testing.T) {
	t.Parallel()
	dir := fixture.Project{}.With("empty", "\n", "assignment", "KEY=hb_test_1").WriteTempDir(t)
	for expected, flags := range map[string]config.Flags{
		"--api-key-file":          {APIKeyFile: dir + "/missing"},
		"is empty":                {APIKeyFile: dir + "/empty"},
		"invalid character":       {APIKeyFile: dir + "/assignment"},
		"plain HTTP":              {IngestionURL: "http://a.invalid"},
		"the dashboard URL":       {DashboardURL: "dashboard"},
		"unknown package manager": {PackageManager: "cargo"},
	} {
		_, _, err := loadVariables(nil).Resolve(flags)
		fixture.AssertErrorContains(t, err, expected)
	}
}

func TestParseBudget(t *testing.T) {
	t.Parallel()
	budget, err := loadVariables(map[string]string{"HB_WIZARD_MAX_MS": "1500"}).ParseBudget()
	if expected := (config.Budget{MaxTurns: 75, Timeout: 1500 * time.Millisecond, ReviseTimeout: 5 * time.Minute}); err != nil || budget != expected {
		t.Errorf("got %+v, %v", budget, err)
	}
	_, err = loadVariables(map[string]string{"HB_WIZARD_MAX_TURNS": "0"}).ParseBudget()
	fixture.AssertErrorContains(t, err, `HB_WIZARD_MAX_TURNS "0"`)
}

func TestReadKeyFileDecodesUTF16(t *testing.T) {
	t.Parallel()
	file := fixture.Project{}.With("key", "\xff\xfeh\x00b\x00\r\x00\n\x00").WriteTempDir(t) + "/key"
	if key, err := config.ReadKeyFile(file); err != nil || key != "hb" {
		t.Errorf("got %q, %v", key, err)
	}
}
