package testloom.worker;

import com.sun.source.util.JavacTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** The compiler's types, as a test in the subject's package sees and spells them. */
final class Mirrors {
    /** A class that a file may import stands between these. */
    static final char OPEN = '\3';
    static final char CLOSE = '\4';
    /** What a type variable stands for: the first that is within its bounds. */
    private static final List<String> STAND_INS =
            List.of("java.lang.Integer", "java.lang.String", "java.time.DayOfWeek", "java.lang.IllegalStateException");

    final Types types;
    final Elements elements;
    private final String home;

    Mirrors(JavacTask task, String subject) {
        types = task.getTypes();
        elements = task.getElements();
        home = packageOf(subject);
    }

    static String packageOf(String binaryName) {
        return binaryName.substring(0, Math.max(binaryName.lastIndexOf('.'), 0));
    }

    static String packageClause(String binaryName) {
        return binaryName.contains(".") ? "package " + packageOf(binaryName) + ";\n" : "";
    }

    static String plain(String marked) {
        return marked.replace(String.valueOf(OPEN), "").replace(String.valueOf(CLOSE), "");
    }

    /** Null if there is none. */
    TypeElement element(String binaryName) {
        TypeElement found = elements.getTypeElement(binaryName);
        return found != null ? found : elements.getTypeElement(binaryName.replace('$', '.'));
    }

    DeclaredType type(String name, TypeMirror... arguments) {
        return types.getDeclaredType(element(name), arguments);
    }

    static TypeElement elementOf(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED ? (TypeElement) ((DeclaredType) type).asElement() : null;
    }

    boolean isJdk(Element element) {
        return !elements.getModuleOf(element).isUnnamed();
    }

    boolean isVisible(Element element) {
        String owner = elements.getPackageOf(element).getQualifiedName().toString();
        boolean isOpen = element.getModifiers().contains(Modifier.PUBLIC)
                || owner.equals(home) && !element.getModifiers().contains(Modifier.PRIVATE);
        if (!(element instanceof TypeElement type)) {
            return isOpen;
        }
        return isOpen && (!isJdk(type) || owner.matches("(javax?|org)\\..*")) && switch (type.getNestingKind()) {
            case TOP_LEVEL -> true;
            case MEMBER -> isVisible(type.getEnclosingElement());
            default -> false;
        };
    }

    boolean isVisible(TypeMirror type) {
        return switch (type.getKind()) {
            case ARRAY -> isVisible(((ArrayType) type).getComponentType());
            case DECLARED -> isVisible(elementOf(type)) && arguments(type).stream().allMatch(this::isVisible);
            case WILDCARD -> bound((WildcardType) type) == null || isVisible(bound((WildcardType) type));
            default -> type.getKind().isPrimitive();
        };
    }

    static List<? extends TypeMirror> arguments(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED ? ((DeclaredType) type).getTypeArguments() : List.of();
    }

    private static TypeMirror bound(WildcardType type) {
        return type.getExtendsBound() != null ? type.getExtendsBound() : type.getSuperBound();
    }

    String spell(TypeElement type) {
        return type.getEnclosingElement() instanceof TypeElement outer
                ? spell(outer) + "." + type.getSimpleName()
                : OPEN + type.getQualifiedName().toString() + CLOSE;
    }

    String spell(TypeMirror type) {
        return switch (type.getKind()) {
            case ARRAY -> spell(((ArrayType) type).getComponentType()) + "[]";
            case WILDCARD -> bound((WildcardType) type) == null ? "?"
                    : (((WildcardType) type).getSuperBound() == null ? "? extends " : "? super ")
                            + spell(bound((WildcardType) type));
            case DECLARED -> {
                TypeMirror outer = ((DeclaredType) type).getEnclosingType();
                String name = arguments(outer).isEmpty() ? spell(elementOf(type))
                        : spell(outer) + "." + elementOf(type).getSimpleName();
                yield arguments(type).isEmpty() ? name
                        : arguments(type).stream().map(this::spell).collect(Collectors.joining(", ", name + "<", ">"));
            }
            default -> type.getKind().name().toLowerCase(java.util.Locale.ROOT);
        };
    }

    /** As {@code Class.getTypeName} gives it. */
    String runtimeName(TypeMirror type) {
        TypeMirror erased = types.erasure(type);
        return erased instanceof ArrayType array ? runtimeName(array.getComponentType()) + "[]"
                : erased.getKind() == TypeKind.DECLARED ? elements.getBinaryName(elementOf(erased)).toString()
                : spell(erased);
    }

    /** Whether a value can be passed as it is. A primitive fits only itself, since it travels in its own box. */
    boolean fits(TypeMirror value, TypeMirror wanted) {
        boolean isPrimitive = value.getKind().isPrimitive() || wanted.getKind().isPrimitive();
        return isPrimitive ? value.getKind() == wanted.getKind() : types.isSubtype(value, wanted);
    }

    /** With its type variables replaced. One that is not bound, such as a capture, gives way to its erasure. */
    TypeMirror replace(TypeMirror type, Map<Element, TypeMirror> bound) {
        if (type.getKind() == TypeKind.TYPEVAR) {
            TypeMirror value = bound.get(((TypeVariable) type).asElement());
            return value != null ? value : types.erasure(type);
        } else if (type.getKind() == TypeKind.INTERSECTION) {
            return types.erasure(type);
        } else if (type instanceof ArrayType array) {
            return types.getArrayType(replace(array.getComponentType(), bound));
        } else if (type instanceof WildcardType wildcard && bound(wildcard) != null) {
            TypeMirror limit = replace(bound(wildcard), bound);
            return wildcard.getSuperBound() == null ? types.getWildcardType(limit, null) : types.getWildcardType(null, limit);
        } else if (type.getKind() != TypeKind.DECLARED) {
            return type;
        }
        List<TypeMirror> replaced = new ArrayList<>();
        for (TypeMirror argument : arguments(type)) {
            boolean isUnknown = argument instanceof TypeVariable it && !bound.containsKey(it.asElement());
            replaced.add(isUnknown ? types.getWildcardType(null, null) : replace(argument, bound));
        }
        return with(type, replace(((DeclaredType) type).getEnclosingType(), bound), replaced);
    }

    private TypeMirror with(TypeMirror type, TypeMirror outer, List<TypeMirror> arguments) {
        return types.getDeclaredType(
                arguments(outer).isEmpty() ? null : (DeclaredType) outer, elementOf(type), arguments.toArray(TypeMirror[]::new));
    }

    /** A type that fits, with no wildcard among its arguments. */
    TypeMirror ground(TypeMirror type) {
        if (arguments(type).isEmpty()) {
            return type;
        }
        List<? extends TypeParameterElement> variables = elementOf(type).getTypeParameters();
        List<TypeMirror> chosen = new ArrayList<>();
        for (TypeMirror argument : arguments(type)) {
            TypeParameterElement variable = variables.get(chosen.size());
            chosen.add(!(argument instanceof WildcardType it) ? argument
                    : bound(it) != null ? bound(it) : complete(List.of(variable), Map.of()).get(variable));
        }
        return with(type, ((DeclaredType) type).getEnclosingType(), chosen);
    }

    /** Binds the variables that are still free. */
    Map<Element, TypeMirror> complete(List<? extends TypeParameterElement> variables, Map<Element, TypeMirror> given) {
        Map<Element, TypeMirror> bound = new HashMap<>(given);
        for (TypeParameterElement variable : variables) {
            TypeMirror upper = ((TypeVariable) variable.asType()).getUpperBound();
            List<? extends TypeMirror> limits = upper instanceof IntersectionType all
                    && upper.getKind() == TypeKind.INTERSECTION ? all.getBounds() : List.of(upper);
            List<TypeMirror> candidates = new ArrayList<>(STAND_INS.stream().map(this::type).toList());
            if (runtimeName(upper).equals("java.lang.Object") && limits.size() == 1) {
                candidates.remove(0);
            }
            candidates.removeIf(candidate -> {
                Map<Element, TypeMirror> trial = new HashMap<>(bound);
                trial.put(variable, candidate);
                return !limits.stream().allMatch(limit -> fits(candidate, replace(limit, trial)));
            });
            bound.putIfAbsent(variable, candidates.isEmpty() ? replace(limits.get(0), bound) : candidates.get(0));
        }
        return bound;
    }

    /** Binds the variables in {@code pattern} so that it comes as near to {@code wanted} as it can. */
    void unify(TypeMirror pattern, TypeMirror wanted, Map<Element, TypeMirror> bound) {
        if (pattern instanceof TypeVariable variable && !(wanted instanceof WildcardType)) {
            bound.putIfAbsent(variable.asElement(), wanted);
        } else if (pattern.getKind() == TypeKind.DECLARED && !arguments(wanted).isEmpty()) {
            if (!elementOf(pattern).equals(elementOf(wanted))) {
                types.directSupertypes(pattern).forEach(parent -> unify(parent, wanted, bound));
                return;
            }
            for (int at = 0; at < arguments(pattern).size(); at++) {
                unify(arguments(pattern).get(at), arguments(wanted).get(at), bound);
            }
        }
    }

    /** The class with arguments for its variables, chosen to fit {@code wanted} if that is not null. */
    DeclaredType instance(TypeElement type, TypeMirror wanted) {
        Map<Element, TypeMirror> bound = new HashMap<>();
        if (wanted != null) {
            unify(type.asType(), ground(wanted), bound);
        }
        for (Element outer = type; outer instanceof TypeElement it; outer = outer.getEnclosingElement()) {
            bound = complete(it.getTypeParameters(), bound);
        }
        return (DeclaredType) replace(type.asType(), bound);
    }
}
