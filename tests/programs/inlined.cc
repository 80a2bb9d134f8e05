// Containers and algorithms, which compile to calls inlined many levels deep.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

static volatile long sink;

static inline __attribute__((always_inline)) void innermost(long rounds)
{
	for (long i = 0; i < rounds; i++)
		sink += i; // the hot line
}

static inline __attribute__((always_inline)) void middle(long rounds)
{
	innermost(rounds); // the middle call
}

__attribute__((noinline)) void outermost(long rounds)
{
	middle(rounds); // the outer call
	sink += std::rand();
}

__attribute__((noinline)) long use_containers(int count)
{
	std::unordered_map<std::string, int> names;
	std::map<int, int> tree;
	std::vector<int> numbers;

	for (int i = 0; i < count; i++)
		numbers.push_back(std::rand());
	std::stable_sort(numbers.begin(), numbers.end(),
			 [](int a, int b) { return a % 1009 < b % 1009; });
	std::sort(numbers.begin(), numbers.end());
	for (int number : numbers) {
		tree[number & 1023]++;
		names[std::to_string(number & 4095)]++;
	}
	return static_cast<long>(tree.size() + names.size());
}

int main(int argc, char **argv)
{
	if (argc == 1)
		outermost(30000000);
	for (long rounds = argc > 1 ? std::atol(argv[1]) : 0; rounds; rounds--)
		sink += use_containers(50000);
	return sink == -1;
}
