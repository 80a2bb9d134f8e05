/* The native half of Callback.java. The linter does not know where a JDK keeps its headers. */
#if __has_include(<jni.h>)
#include <jni.h>
#include <time.h>

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

JNIEXPORT void JNICALL Java_Callback_spin(JNIEnv *env, jclass class, jlong nanoseconds)
{
	for (long end = now() + nanoseconds; now() < end;)
		;
}

JNIEXPORT void JNICALL Java_Callback_down(JNIEnv *env, jclass class, jlong nanoseconds)
{
	jmethodID back = (*env)->GetStaticMethodID(env, class, "back", "(J)V");

	(*env)->CallStaticVoidMethod(env, class, back, nanoseconds);
	(*env)->ExceptionCheck(env);
}
#endif
