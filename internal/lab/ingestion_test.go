package lab

import (
	"slices"
	"testing"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestLabBlocksTheProjectsIngestionHost(t *testing.T) {
	repo, err := project.Open(fixture.LoadApp("vite-vanilla").With(".env", "VITE_HUMANBEHAVIOR_INGESTION_URL=https://ingest.shop.test\n").WriteTempDir(t))
	if err != nil {
		t.Fatal(err)
	}
	lab, err := Open(repo, Options{Name: "recording", Env: config.Load(func(string) string { return "" })})
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := lab.listIngestionHosts("http://localhost:3000"), []string{"ingest.humanbehavior.co", "ingest.shop.test"}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
