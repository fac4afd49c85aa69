package devserver

import (
	"context"
	"maps"
	"net"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"github.com/example/hbwizard/internal/platform/process"
)

// FindFreePort returns a port on which nothing is listening.
func FindFreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// listeningPorts maps a TCP port, as decimal text, to the inodes of its sockets. Only Linux reports inodes.
type listeningPorts map[string][]string

// deleteRebound removes each port that has only new sockets in current: its owner exited, and another server took it.
func (p listeningPorts) deleteRebound(current listeningPorts) {
	maps.DeleteFunc(p, func(port string, inodes []string) bool {
		return len(current[port]) > 0 && !slices.ContainsFunc(current[port], func(inode string) bool { return slices.Contains(inodes, inode) })
	})
}

// listListeningPorts returns the TCP ports in use on the local host.
func listListeningPorts(ctx context.Context) listeningPorts {
	if runtime.GOOS == "linux" {
		ipv4Table, _ := os.ReadFile("/proc/net/tcp") // a table is absent if its protocol is disabled
		ipv6Table, _ := os.ReadFile("/proc/net/tcp6")
		return parseProcNetTCP(string(ipv4Table) + string(ipv6Table))
	}
	output, _ := process.NewCommand(ctx, os.TempDir(), "netstat", "-an").Output()
	return parseNetstat(string(output))
}

func parseProcNetTCP(table string) listeningPorts {
	ports := listeningPorts{}
	for _, match := range regexp.MustCompile(`:([0-9A-F]{4}) 0+:0000 0A(?: +\S+){5} +(\d+)`).FindAllStringSubmatch(table, -1) { // 0A is LISTEN
		port, _ := strconv.ParseInt(match[1], 16, 32)
		key := strconv.FormatInt(port, 10)
		ports[key] = append(ports[key], match[2])
	}
	return ports
}

// parseNetstat identifies a listener by its empty remote address, because Windows translates the state's name.
func parseNetstat(output string) listeningPorts {
	ports := listeningPorts{}
	for _, match := range regexp.MustCompile(`(?im)^\s*tcp.*[.:](\d+) +(?:\*\.\*|0\.0\.0\.0:0|\[::\]:0)\s`).FindAllStringSubmatch(output, -1) {
		ports[match[1]] = nil
	}
	return ports
}
