// JUnit 4's console runner, with per-test results as the events that runs/reports.py reads.
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.internal.TextListener;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

public class GreencheckJUnit extends RunListener {
    private String outcome, message;

    public static void main(String[] names) throws Exception {
        Class<?>[] classes = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) classes[i] = Class.forName(names[i], false, ClassLoader.getSystemClassLoader());
        JUnitCore junit = new JUnitCore();
        junit.addListener(new TextListener(System.out));
        junit.addListener(new GreencheckJUnit());
        emit("\"event\":\"begin\",\"runner\":\"JUnit 4\"");
        boolean green = junit.run(classes).wasSuccessful();
        emit("\"event\":\"end\"");
        System.exit(green ? 0 : 1);
    }

    @Override public void testStarted(Description test) throws IOException {
        outcome = "pass";
        message = "";
        emit(event("start", test));
    }

    @Override public void testFailure(Failure failure) throws IOException {
        outcome = "fail";
        message = failure.getException().toString();
        if (!failure.getDescription().isTest()) emit(event("broken", failure.getDescription()));
    }

    @Override public void testAssumptionFailure(Failure failure) {
        outcome = "skip";
    }

    @Override public void testIgnored(Description test) throws IOException {
        outcome = "skip";
        testFinished(test);
    }

    @Override public void testFinished(Description test) throws IOException {
        emit(event("test", test));
    }

    private String event(String kind, Description test) {
        return String.format("\"event\":\"%s\",\"name\":[%s,%s],\"outcome\":\"%s\",\"message\":%s", kind,
            quoted(test.getClassName()), quoted(test.getMethodName()), outcome, quoted(outcome.equals("fail") ? message : ""));
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : String.valueOf(text).toCharArray()) {
            quoted.append(c < ' ' || c == '"' || c == '\\' ? "\\" + String.format("u%04x", (int) c) : String.valueOf(c));
        }
        return quoted + "\"";
    }

    private static void emit(String fields) throws IOException {
        try (FileOutputStream events = new FileOutputStream(System.getenv("GREENCHECK_REPORT") + "/events", true)) {
            events.write(("{" + fields + "}\n").getBytes(StandardCharsets.UTF_8));
        }
    }
}
