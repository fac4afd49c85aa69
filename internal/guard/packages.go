package guard

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
)

type object = map[string]any

var (
	// metadataFields of a package.json cause no tool to execute or download anything.
	metadataFields   = []string{"name", "version", "description", "keywords", "author", "license", "homepage", "private", "type", "sideEffects"}
	dependencyFields = []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"}
)

// compileRegistryVersion excludes aliases, URLs, repositories and files.
var compileRegistryVersion = textsearch.CompileLazily(`^(latest|next|\*|([~^]|[<>]?=?)v?\d+(\.(\d+|x)){0,2}(-[a-z]+(\.\d+)?)?)$`)

// listSDKPackages returns the packages that a recipe can add: the SDKs, and the polyfills that bundlers need for them.
func listSDKPackages() (names []string) {
	for _, sdk := range manifests.GetSDKs() {
		for _, p := range slices.Concat(sdk.Packages, slices.Concat(slices.Collect(maps.Values(sdk.Polyfills))...)) {
			names = append(names, p.Name)
		}
	}
	return names
}

// isSDKPackage reports whether an install may add this version of a package.
func isSDKPackage(name, version string) bool {
	return slices.Contains(listSDKPackages(), name) && compileRegistryVersion().MatchString(version)
}

// checkPackageFile compares values, so that the JSON encoding of a script or a dependency is irrelevant.
func checkPackageFile(c fileChange) error {
	if !strings.EqualFold(path.Base(c.file), "package.json") {
		return nil
	}
	var before, after object
	_ = json.Unmarshal([]byte(strings.TrimPrefix(c.before, source.BOM)), &before) // if it was invalid, every field is new
	if json.Unmarshal([]byte(strings.TrimPrefix(c.after, source.BOM)), &after) != nil {
		return newDenial("%s would not be a JSON object.", c.displayPath)
	}
	for _, field := range listChangedKeys(before, after) {
		if slices.Contains(metadataFields, field) {
			continue
		}
		old, _ := before[field].(object)
		current, isObject := after[field].(object)
		if !isObject || !slices.Contains(dependencyFields, field) {
			return newDenial("%q in %s may not be changed.", field, c.displayPath)
		}
		for _, name := range listChangedKeys(old, current) {
			if version, _ := current[name].(string); !isSDKPackage(name, version) {
				return newDenial("Only the SDK may be added to %s, from the registry; %q may not change. Use add_sdk_package.", c.displayPath, name)
			}
		}
	}
	return nil
}

func listChangedKeys(before, after object) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return reflect.DeepEqual(before[key], after[key]) })
}
