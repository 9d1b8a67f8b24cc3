package testloom.bridge;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.vintage.engine.VintageTestEngine;
import testloom.worker.Protocol.Launching;
import testloom.worker.Protocol.Result;
import testloom.worker.Protocol.Target;

/** Runs tests of JUnit 3, 4 and 5. It is the one class of ours that is loaded beside JUnit. */
public final class Launch implements Launching {
    private static final int LONGEST_MESSAGE = 1000;

    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine(), new VintageTestEngine())
            .build());

    /** The worker makes one by reflection. */
    public Launch() {}

    @Override
    public List<Result> apply(List<Target> targets) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Target target : targets) {
            if (target.method() == null) {
                request.selectors(selectClass(target.type()));
                continue;
            }
            ReflectionSupport.findMethods(
                            target.type(), it -> it.getName().equals(target.method()), HierarchyTraversalMode.TOP_DOWN)
                    .forEach(method -> request.selectors(selectMethod(target.type(), method)));
        }
        Listener listener = new Listener();
        launcher.execute(request.build(), listener);
        return List.copyOf(listener.results);
    }

    private static final class Listener implements TestExecutionListener {
        final Queue<Result> results = new ConcurrentLinkedQueue<>();
        private final Map<TestIdentifier, Long> began = new ConcurrentHashMap<>();

        @Override
        public void executionStarted(TestIdentifier test) {
            began.put(test, System.nanoTime());
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            add(test, "skipped", String.valueOf(reason));
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            String status = switch (result.getStatus()) {
                case SUCCESSFUL -> "passed";
                case ABORTED -> "skipped";
                case FAILED -> "failed";
            };
            if (test.isTest() || !status.equals("passed")) {
                add(test, status, result.getThrowable().map(Throwable::toString).orElse(""));
            }
        }

        private void add(TestIdentifier test, String status, String message) {
            long now = System.nanoTime();
            double seconds = (now - began.getOrDefault(test, now)) / 1e9;
            results.add(new Result(cut(test.getLegacyReportingName()), status, cut(message), seconds));
        }

        private static String cut(String text) {
            return text.length() > LONGEST_MESSAGE ? text.substring(0, LONGEST_MESSAGE) + "..." : text;
        }
    }
}
