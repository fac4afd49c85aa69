package tools

import (
	"cmp"
	"fmt"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
)

// credentials are a project key, and the settings and account that belong to it.
type credentials struct {
	keyRef   string // empty if there is no key
	settings config.Settings
	account  install.Account
}

// addCredentials stores added, makes it the default, and returns the reference to its key.
func (s *session) addCredentials(added credentials) (keyRef string) {
	if added.settings.Key != "" {
		added.keyRef = s.storeSecret(added.settings.Key)
	}
	s.sessionMu.Lock()
	defer s.sessionMu.Unlock()
	s.credentialsByRef[added.keyRef], s.defaultKeyRef = added, added.keyRef
	return added.keyRef
}

// getCredentials returns the credentials of keyRef, or the latest ones if keyRef is empty.
func (s *session) getCredentials(keyRef string) (credentials, error) {
	s.sessionMu.Lock()
	defer s.sessionMu.Unlock()
	found, ok := s.credentialsByRef[cmp.Or(keyRef, s.defaultKeyRef)]
	if !ok {
		return found, fmt.Errorf("keyRef %q is not a project key of this server; call detect_apps for the current reference", keyRef)
	}
	return found, nil
}

// storeSecret returns a reference to secret, and removes secret from all later output.
func (s *session) storeSecret(secret string) (reference string) {
	s.redactor.AddSecrets(secret)
	return s.vault.Put(secret)
}
