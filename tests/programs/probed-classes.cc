// C++ names to put probes on.
#define KEPT __attribute__((noinline))

static volatile long sink;

namespace shop
{
struct Priced {
	long price = 25;
};

struct Cart : Priced {
	int count = 0;

	KEPT void add(int items)
	{
		count += items;
	}
	KEPT void add(const char *name)
	{
		sink += *name;
	}
	KEPT Cart &operator+=(const Cart &other)
	{
		count += other.count;
		return *this;
	}
};

template <typename T> KEPT void weigh(T load)
{
	sink += load;
}

static inline __attribute__((always_inline)) void ring()
{
	sink += 1;
}
} // namespace shop

int main(int argc, char **argv)
{
	shop::Cart cart;

	shop::ring();
	cart.add(argc);
	cart.add(argc + 1);
	cart.add(argv[0]);
	cart += cart;
	shop::weigh<long>(cart.count);
	shop::ring();
}
