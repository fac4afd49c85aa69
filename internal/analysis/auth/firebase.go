package auth

import (
	_ "embed" // for the template

	"github.com/example/hbwizard/internal/analysis/adapter"
)

//go:embed firebase.tmpl
var firebaseTemplate string

var firebase = &Library{
	Name: "Firebase", UserSource: "the uid of the user in onAuthStateChanged",
	packages:     []string{"firebase", "@angular/fire"},
	usageMarkers: []string{"firebase/auth", "firebase/compat/auth", "@angular/fire/auth", "@angular/fire/compat/auth", "useFirebaseAuth", "useCurrentUser"},
	createAdapter: func(search adapter.Search) (*adapter.Adapter, error) {
		return createClientAdapter(search, firebaseTemplate, search.FindUses([]string{"firebase", "@angular/fire"}, "getAuth", "initializeAuth", "default.auth"))
	},
}
