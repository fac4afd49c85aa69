package security

import (
	"errors"
	"strings"
	"sync"
	"uuid"
)

const referencePrefix = "secret:"

// Vault stores secrets in memory and returns references, so that a model never receives a value.
// The zero value is ready to use.
type Vault struct {
	secretsMu sync.Mutex
	secrets   map[string]string
}

// Put stores a secret and returns its reference, "secret:" and a random UUID.
func (v *Vault) Put(secret string) string {
	v.secretsMu.Lock()
	defer v.secretsMu.Unlock()
	reference := referencePrefix + uuid.NewV4().String()
	if v.secrets == nil {
		v.secrets = map[string]string{}
	}
	v.secrets[reference] = secret
	return reference
}

// Get returns the secret that reference identifies.
func (v *Vault) Get(reference string) (string, error) {
	v.secretsMu.Lock()
	defer v.secretsMu.Unlock()
	secret, ok := v.secrets[reference]
	if !ok {
		return "", errors.New("unknown secret reference; references expire when the server exits, so call detect_apps for the current one")
	}
	return secret, nil
}

// IsReference reports whether text has the format of a reference.
func IsReference(text string) bool {
	id, ok := strings.CutPrefix(text, referencePrefix)
	_, err := uuid.Parse(id)
	return ok && err == nil
}
