package auth_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

func TestEachLibraryIsDetectedInItsFixture(t *testing.T) {
	for _, app := range fixture.LoadLibraryApps("auth/*") {
		if detection := auth.Detect(tracefixture.AnalyzeApp(t, app)); detection == nil || detection.Name != app.Header["library"] {
			t.Errorf("%s: detected %+v, expected %s", app.Name, detection, app.Header["library"])
		}
	}
}

func TestDatabaseClientIsNotAnAuthLibrary(t *testing.T) {
	app := fixture.LoadLibraryApps("auth/supabase")[0].With("src/main.ts", "import { supabase } from './lib/supabase';\nsupabase.from('items').select();\n")
	if detection := auth.Detect(tracefixture.AnalyzeApp(t, app)); detection != nil {
		t.Errorf("detected %s, expected no library", detection.Name)
	}
}

func TestSessionProviderOfOneRouteIsNotUsed(t *testing.T) {
	app := fixture.LoadLibraryApps("auth/next-auth")[0]
	oneRoute := app.With("app/layout.tsx", fixture.LoadApp("next-app").Files["app/layout.tsx"], "app/account/layout.tsx", strings.Replace(app.Files["app/layout.tsx"], "./providers", "../providers", 1))
	for expectedURL, app := range map[string]fixture.Project{"": app, "/api/auth/session": oneRoute} {
		if created, err := auth.Detect(tracefixture.AnalyzeApp(t, app)).CreateAdapter(); err != nil || created.Values["URL"] != expectedURL {
			t.Errorf("the adapter is %+v (%v), expected the URL %q", created, err, expectedURL)
		}
	}
}

func TestSitesOfTheClient(t *testing.T) {
	const importAuth = "import { getAuth } from 'firebase/auth';\n"
	app := fixture.LoadLibraryApps("auth/firebase")[0]
	for name, test := range map[string]struct {
		files         []string
		expectedSites []string
	}{
		"every call in a function": {[]string{"src/ui.ts", importAuth + "export const f = () => getAuth();"}, []string{"firebase.ts", "ui.ts"}},
		"one module-level call":    {[]string{"src/ui.ts", importAuth + "export const auth = getAuth();"}, []string{"ui.ts"}},
		"no unreachable file":      {[]string{"src/old.ts", importAuth + "export const auth = getAuth();"}, []string{"firebase.ts"}},
		"namespace import":         {[]string{"src/firebase.ts", "import * as fb from 'firebase/auth';\nexport const auth = fb.getAuth();"}, []string{"firebase.ts"}},
		"compat API":               {[]string{"src/firebase.ts", "import firebase from 'firebase/compat/app';\nexport const auth = firebase.auth();"}, []string{"firebase.ts"}},
	} {
		created, err := auth.Detect(tracefixture.AnalyzeApp(t, app.With(test.files...))).CreateAdapter()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var sites []string
		for _, site := range created.Sites {
			sites = append(sites, path.Base(site.File.Path))
		}
		if !slices.Equal(sites, test.expectedSites) {
			t.Errorf("%s: the sites are in %v, expected %v", name, sites, test.expectedSites)
		}
	}
}
