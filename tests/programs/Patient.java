import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** usage: Patient CPU-MILLISECONDS. Runs Split once the recorder has asked for all scopes. */
public class Patient {
    public static void main(String[] arguments) throws Exception {
        var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

        while (flags.getVMOption("DebugNonSafepoints").getValue().equals("false"))
            Thread.sleep(1);
        Split.main(arguments);
    }
}
