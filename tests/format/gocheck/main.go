// Checks a checkpoint and its proofs with Go's own transparency-log packages.
//
//	gocheck VKEY PROOF_FILE ENTRY_FILE OLD_CHECKPOINT_FILE CONSISTENCY_HASH...
package main

import (
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func hashes(texts []string) (parsed []tlog.Hash) {
	for _, text := range texts {
		parsed = append(parsed, must(tlog.ParseHash(text)))
	}
	return parsed
}

func tree(signed []byte) tlog.Tree {
	opened := must(note.Open(signed, note.VerifierList(must(note.NewVerifier(os.Args[1])))))
	lines := strings.Split(opened.Text, "\n")
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func main() {
	proof, signed, _ := strings.Cut(string(must(os.ReadFile(os.Args[2]))), "\n\n")
	lines := strings.Split(proof, "\n")
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64))
	now, old := tree([]byte(signed)), tree(must(os.ReadFile(os.Args[4])))
	leaf := tlog.RecordHash(must(os.ReadFile(os.Args[3])))
	must(0, tlog.CheckRecord(hashes(lines[2:]), now.N, now.Hash, index, leaf))
	must(0, tlog.CheckTree(hashes(os.Args[5:]), now.N, now.Hash, old.N, old.Hash))
}
