// Each form of new, as a program or as a plugin. It returns 0 if failures throw as they should.
#include <new>
#include <vector>

#define SITE extern "C" __attribute__((noipa))

struct Plain {
	char bytes[1000];
};

struct alignas(256) Aligned {
	char bytes[2048];
};

static void *volatile kept;

SITE void one()
{
	kept = new Plain;
}

SITE void array()
{
	kept = new Plain[3];
}

SITE void aligned()
{
	kept = new Aligned;
}

SITE void without_throwing()
{
	kept = new (std::nothrow) Plain[4];
}

SITE void freed()
{
	std::vector<int> numbers(5000);

	kept = numbers.data();
	delete static_cast<Aligned *>(kept = new Aligned);
}

SITE int run()
{
	one(), array(), aligned(), without_throwing(), freed();
	try {
		kept = ::operator new(1UL << 60);
	} catch (const std::bad_alloc &) {
		return ::operator new(1UL << 60, std::nothrow) != nullptr;
	}
	return 1;
}

int main()
{
	return run();
}
