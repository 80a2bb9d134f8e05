import java.io.PrintWriter;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.spi.ToolProvider;

/** usage: Disassemble CPU-MILLISECONDS. Runs the JDK's javap: to warm up, and then in measured(). */
public class Disassemble {
    static void keepRunning(long milliseconds) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadUserTime() + milliseconds * 1000000;
        ToolProvider javap = ToolProvider.findFirst("javap").get();
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());

        while (clock.getCurrentThreadUserTime() < end)
            javap.run(nowhere, nowhere, "-v", "-p", "java.lang.String", "java.util.HashMap",
                      "java.math.BigDecimal", "java.util.regex.Pattern");
    }

    static void measured(long milliseconds) {
        keepRunning(milliseconds);
    }

    public static void main(String[] arguments) {
        keepRunning(Long.parseLong(arguments[0]) / 2);
        measured(Long.parseLong(arguments[0]));
    }
}
