// usage: words ROUNDS. Makes up words, counts them and ranks them, 20 calls deep.
package main

import (
	"fmt"
	"os"
	"sort"
	"strconv"
)

func rank(depth int) int {
	if depth > 0 {
		return rank(depth-1) + 1
	}
	counts := map[string]int{}
	for i, state := 0, 1; i < 50000; i++ {
		state = (state*75 + 74) % 65537
		counts["word"+strconv.Itoa(state%5003)]++
	}
	var words []string
	for word := range counts {
		words = append(words, word)
	}
	sort.Slice(words, func(a, b int) bool { return counts[words[a]] > counts[words[b]] })
	return len(words[0])
}

func main() {
	for round, _ := strconv.Atoi(os.Args[1]); round > 0; round-- {
		fmt.Println(rank(20))
	}
}
