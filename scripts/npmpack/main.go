// Command npmpack turns GoReleaser's binaries into npm tarballs: a launcher, and
// one package per platform. Run it from the repository's root: npmpack DIST
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type manifest = map[string]any

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: npmpack DIST")
	}
	if err := packAll(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func packAll(dist string) error {
	var launcher manifest
	var release struct{ Version string }
	var artifacts []struct{ Name, Path, Type, GOOS, GOARCH string }
	out, err := filepath.Abs(filepath.Join(dist, "npm"))
	if err := errors.Join(err, readJSON("npm/package.json", &launcher), readJSON(filepath.Join(dist, "metadata.json"), &release),
		readJSON(filepath.Join(dist, "artifacts.json"), &artifacts), os.MkdirAll(out, 0o777)); err != nil {
		return err
	}
	inNode := strings.NewReplacer("windows", "win32", "amd64", "x64").Replace
	platforms := map[string]string{}
	for _, binary := range artifacts {
		if binary.Type != "Binary" || strings.TrimSuffix(binary.Name, ".exe") != "wizard" {
			continue
		}
		system, cpu := inNode(binary.GOOS), inNode(binary.GOARCH)
		name := fmt.Sprint(launcher["name"], "-", system, "-", cpu)
		platforms[name] = release.Version
		if err := packPackage(out, map[string]string{binary.Name: binary.Path}, manifest{
			"name": name, "version": release.Version, "description": launcher["description"], "license": launcher["license"],
			"os": []string{system}, "cpu": []string{cpu}, "preferUnplugged": true, // Yarn would keep the binary in a zip
		}); err != nil {
			return err
		}
	}
	launcher["version"], launcher["optionalDependencies"] = release.Version, platforms
	return packPackage(out, map[string]string{
		"launch.js": "npm/launch.js", "bin/wizard.js": "npm/bin/wizard.js", "bin/wizard-mcp.js": "npm/bin/wizard-mcp.js",
		"README.md": "README.md", "LICENSE": "LICENSE", "THIRD_PARTY_NOTICES.md": "THIRD_PARTY_NOTICES.md",
	}, launcher)
}

// packPackage makes one tarball from a manifest and files, given by their name in the package.
func packPackage(out string, files map[string]string, pkg manifest) error {
	dir, err := os.MkdirTemp("", "npmpack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, from := range files {
		info, statErr := os.Stat(from)
		content, err := os.ReadFile(from)
		if err = errors.Join(statErr, err, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), content, info.Mode()); err != nil {
			return err
		}
	}
	data, err := json.MarshalIndent(pkg, "", "  ")
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "package.json"), data, 0o666)); err != nil {
		return err
	}
	npm := exec.Command("npm", "pack", "--loglevel=error", "--pack-destination", out)
	npm.Dir, npm.Stdout, npm.Stderr = dir, os.Stdout, os.Stderr
	return npm.Run()
}
