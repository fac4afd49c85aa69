// Package npmregistry reads one file of a published package from the user's npm registry, without Node.
package npmregistry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	maxTarballSize = 64 << 20
	timeout        = 2 * time.Minute
)

// File is a file in one version of an unscoped package.
type File struct {
	Package, Version, Path string
	Integrity              string // of the tarball, as in a lockfile
}

// Download returns the file's content, if the tarball has the expected integrity. No error contains a credential.
func (c Config) Download(ctx context.Context, file File) (string, error) {
	registry, err := c.getRegistry()
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%s@%s from %s", file.Package, file.Version, registry.Host)
	tarball, err := c.fetchTarball(ctx, registry.JoinPath(file.Package, "-", file.Package+"-"+file.Version+".tgz").String())
	if err != nil {
		return "", fmt.Errorf("downloading %s: %w", name, err)
	}
	if digest := sha512.Sum512(tarball); "sha512-"+base64.StdEncoding.EncodeToString(digest[:]) != file.Integrity {
		return "", fmt.Errorf("%s failed the integrity check: the registry's tarball is not the published one", name)
	}
	content, err := extractFile(tarball, "package/"+file.Path)
	if err != nil {
		return "", fmt.Errorf("reading %s of %s: %w", file.Path, name, err)
	}
	return content, nil
}

func (c Config) fetchTarball(ctx context.Context, tarballURL string) ([]byte, error) {
	transport, err := c.newTransport()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, tarballURL, nil)
	if err != nil {
		return nil, err
	}
	if authorization := c.getAuthorization(request.URL); authorization != "" {
		request.Header.Set("Authorization", authorization) // the client drops it on a redirect to another host
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := (&http.Client{Transport: transport, Timeout: timeout}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d %s", response.StatusCode, strings.ToLower(http.StatusText(response.StatusCode)))
	}
	return io.ReadAll(io.LimitReader(response.Body, maxTarballSize))
}

func extractFile(tarball []byte, name string) (string, error) {
	decompressed, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return "", err
	}
	for archive := tar.NewReader(decompressed); ; {
		header, err := archive.Next()
		if err != nil {
			return "", err
		}
		if header.Name == name {
			content, err := io.ReadAll(archive)
			return string(content), err
		}
	}
}
